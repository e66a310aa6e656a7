dist_doc_DATA += doc/benchmark.md
dist_doc_DATA += doc/analysis.md doc/other-inputs.md
