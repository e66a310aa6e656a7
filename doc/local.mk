dist_doc_DATA += doc/benchmark.md
dist_doc_DATA += doc/analysis.md doc/other-inputs.md
dist_doc_DATA += doc/architecture.md doc/opreport.xsd doc/oprofile.md doc/reports.md doc/xml.md
dist_pkgdata_DATA += doc/report.schema.json
dist_pkgdata_DATA += doc/comparison.schema.json
dist_doc_DATA += doc/formats.md doc/presets.md doc/stacks.md
dist_doc_DATA += doc/comparing.md doc/fleets.md
dist_doc_DATA += doc/formats.md doc/presets.md doc/report.png doc/stacks.md
dist_doc_DATA += doc/tools.md
dist_doc_DATA += doc/perf-data.md
dist_doc_DATA += doc/packaging.md
# Programs look for the schemas here, and the manual links to its own copies.
dist_pkgdata_DATA += doc/opreport.xsd
dist_doc_DATA += doc/comparison.schema.json doc/report.schema.json
