# The NAS Parallel Benchmarks, which are part of wattbench-load.
