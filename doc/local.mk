# The README links to doc/, so the pages keep their folder.
nobase_dist_doc_DATA += NEWS README.md
nobase_dist_doc_DATA += doc/annotate.md
nobase_dist_doc_DATA += doc/architecture.md
nobase_dist_doc_DATA += doc/benchmark.md
nobase_dist_doc_DATA += doc/binaries.md
nobase_dist_doc_DATA += doc/comparing.md
nobase_dist_doc_DATA += doc/compilers.md
nobase_dist_doc_DATA += doc/costs.md
nobase_dist_doc_DATA += doc/fleets.md
nobase_dist_doc_DATA += doc/formats.md
nobase_dist_doc_DATA += doc/limits.md
nobase_dist_doc_DATA += doc/notices.md
nobase_dist_doc_DATA += doc/oprofile.md
nobase_dist_doc_DATA += doc/other-inputs.md
nobase_dist_doc_DATA += doc/overview.md
nobase_dist_doc_DATA += doc/packaging.md
nobase_dist_doc_DATA += doc/page.md
nobase_dist_doc_DATA += doc/perf-data.md
nobase_dist_doc_DATA += doc/performance.md
nobase_dist_doc_DATA += doc/presets.md
nobase_dist_doc_DATA += doc/report.png
nobase_dist_doc_DATA += doc/reports.md
nobase_dist_doc_DATA += doc/runtimes.md
nobase_dist_doc_DATA += doc/stacks.md
nobase_dist_doc_DATA += doc/terminal.md
nobase_dist_doc_DATA += doc/testing.md
nobase_dist_doc_DATA += doc/time.md
nobase_dist_doc_DATA += doc/tools.md
nobase_dist_doc_DATA += doc/xml.md

# Programs look for the schemas in the data folder, and the manual links to its own copies.
schemas = doc/comparison.schema.json doc/opreport.xsd doc/overview.schema.json doc/report.schema.json
schemas += doc/threads.schema.json
dist_pkgdata_DATA += $(schemas)
nobase_dist_doc_DATA += $(schemas)
