"""sparkprof's benchmark. scripts/README.md gives the method and the current figures."""
