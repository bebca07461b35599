# What the page embeds.
