"use strict";

// Hands the reader a file, named after the element that it came from.
function saveFile(element, extension, blob) {
  const link = document.createElement("a");
  link.download = `${element.dataset.name.replace(/[^\p{L}\p{N}_-]+/gu, "-").slice(0, 100)}.${extension}`;
  link.href = URL.createObjectURL(blob);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

document.addEventListener("click", ({ target }) => {
  const holder = target.closest("[data-name]");
  if (target.dataset.save === "csv") {
    // Without the byte-order mark, Excel would not read it as UTF-8.
    saveFile(holder, "csv", new Blob(["\ufeff", holder.dataset.csv], { type: "text/csv" }));
  } else if (target.dataset.save === "svg") {
    const markup = new XMLSerializer().serializeToString(holder.querySelector("svg"));
    saveFile(holder, "svg", new Blob([markup], { type: "image/svg+xml" }));
  }
});
