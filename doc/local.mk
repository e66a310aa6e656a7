dist_doc_DATA += README.md
dist_doc_DATA += doc/analysis.md
dist_doc_DATA += doc/architecture.md
dist_doc_DATA += doc/benchmark.md
dist_doc_DATA += doc/comparing.md
dist_doc_DATA += doc/fleets.md
dist_doc_DATA += doc/formats.md
dist_doc_DATA += doc/oprofile.md
dist_doc_DATA += doc/other-inputs.md
dist_doc_DATA += doc/packaging.md
dist_doc_DATA += doc/perf-data.md
dist_doc_DATA += doc/presets.md
dist_doc_DATA += doc/report.png
dist_doc_DATA += doc/reports.md
dist_doc_DATA += doc/stacks.md
dist_doc_DATA += doc/tools.md
dist_doc_DATA += doc/xml.md

# Programs look for the schemas in the data folder, and the manual links to its own copies.
schemas = doc/comparison.schema.json doc/opreport.xsd doc/report.schema.json
dist_pkgdata_DATA += $(schemas)
dist_doc_DATA += $(schemas)
