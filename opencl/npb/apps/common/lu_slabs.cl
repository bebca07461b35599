// LU's sweeps on a CPU. Each core has a slab of k, and works through it a few runs behind the slab before.
// The points of a run lie on one wavefront, and so can share a vector.

FUNCTION void relax_cells(Grid grid, int sense, SweepFields fields, Index index, int count) {
  const Cells run = cells_of(1, count);
  Five pull = five_copies(0.0);
  UNROLLED for (int axis = 0; axis < axes; ++axis) {
    const int finished = offset_of(grid, moved(index, axis, -sense));
    pull = plus_pull(pull, grid, sense, axis, gas_of(load_five(grid, fields.u + finished, run)),
                     load_five(grid, fields.w + finished, run));
  }
  const int offset = offset_of(grid, index);
  const Five state = load_five(grid, fields.u + offset, run);
  const Five value = relaxed(grid, sense, gas_of(state), load_five(grid, fields.w + offset, run), pull);
  store_five(grid, fields.w + offset, run, value);
  if (sense < 0) {
    store_five(grid, fields.new_u + offset, run, updated(state, value));
  }
}

/// Does one slab's share of a stage. The stages run in order, and the slabs of one stage are independent.
FUNCTION void sweep_slab(Grid grid, int sense, SweepFields fields, Pipeline pipeline, int stage, int slab) {
  const int inner = grid.n - 2;
  const int runs = runs_per_k(grid);
  const int first = (stage - slab) * pipeline.runs_per_stage;
  if (first < 0) {
    return;
  }
  for (int depth = slab * inner / pipeline.slabs; depth < (slab + 1) * inner / pipeline.slabs; ++depth) {
    for (int number = first; number < first + pipeline.runs_per_stage && number < runs; ++number) {
      const Run run =
          sense > 0 ? run_at(grid, number, 1 + depth) : run_at(grid, runs - 1 - number, inner - depth);
      for (int cell = 0; cell < run.length; cell += LANES) {
        relax_cells(grid, sense, fields, index_in(grid, run, cell), run.length - cell);
      }
    }
  }
}
