fleetdir = $(pkgdatadir)/fleet
dist_fleet_DATA = pp/fleet/queries.sql pp/fleet/spark_job.py

# `make check-fleet`; doc/fleets.md describes it. Only this target needs the engines.
FLEET_ENGINES = fleet-engines

$(FLEET_ENGINES)/bin/spark-submit:
	micromamba create --yes --quiet --prefix "$$(realpath -m $(FLEET_ENGINES))" --override-channels \
	  --channel conda-forge pyspark=4.1 duckdb-cli=1.5 openjdk=17

.PHONY: check-fleet
check-fleet: opreport $(FLEET_ENGINES)/bin/spark-submit
	$(srcdir)/testsuite/bench/check-fleet --opreport ./opreport --engines $(FLEET_ENGINES)

EXTRA_DIST += testsuite/bench/check-fleet
