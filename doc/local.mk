dist_doc_DATA += doc/benchmark.md
