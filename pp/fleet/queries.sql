-- DuckDB queries over what `opreport -l --format=csv --label KEY=VALUE` writes, a file for each recording.
--
--   duckdb -init queries.sql -c "FROM by_symbol('csv/*.csv') LIMIT 20"
--
-- `files` is a path, a pattern or a list of them; they may be gzipped. Period adds up over any sampling rates,
-- so shares and order go by it.

-- opreport puts an apostrophe before what a spreadsheet would take for a formula.
CREATE OR REPLACE TEMP MACRO plain_text(cell) AS regexp_replace(cell, '^''([-=+@\t\r])', '\1');

-- Every row, with its labels and its `filename`. Types are not guessed: a build id can look like a number.
CREATE OR REPLACE TEMP MACRO recorded(files) AS TABLE
    SELECT * REPLACE (plain_text(symbol) AS symbol, coalesce(build_id, '') AS build_id,
                      samples::UBIGINT AS samples, period::UBIGINT AS period)
    FROM read_csv(files, header = true, delim = ',', quote = '"', escape = '"', all_varchar = true,
                  union_by_name = true, filename = true);

CREATE OR REPLACE TEMP MACRO totals(files) AS TABLE
    SELECT event, count(DISTINCT filename) AS recordings, sum(samples) AS samples, sum(period) AS period
    FROM recorded(files)
    GROUP BY event
    ORDER BY event;

-- The fleet's hottest symbols. Builds stay apart.
CREATE OR REPLACE TEMP MACRO by_symbol(files) AS TABLE
    SELECT event, image, build_id, symbol, sum(samples) AS samples, sum(period) AS period,
           round(100 * sum(period) / sum(sum(period)) OVER (PARTITION BY event), 2) AS percent
    FROM recorded(files)
    GROUP BY event, image, build_id, symbol
    ORDER BY event, period DESC, image, build_id, symbol;

-- The same within each value of a label: by_label('csv/*.csv', region).
CREATE OR REPLACE TEMP MACRO by_label(files, label_column) AS TABLE
    SELECT label_column AS label, event, image, build_id, symbol, sum(samples) AS samples, sum(period) AS period,
           round(100 * sum(period) / sum(sum(period)) OVER (PARTITION BY label_column, event), 2) AS percent
    FROM recorded(files)
    GROUP BY label_column, event, image, build_id, symbol
    ORDER BY label, event, period DESC, image, build_id, symbol;

-- Which builds of each image are running, and what they cost.
CREATE OR REPLACE TEMP MACRO by_build(files) AS TABLE
    SELECT event, image, build_id, count(DISTINCT filename) AS recordings, sum(samples) AS samples,
           sum(period) AS period
    FROM recorded(files)
    GROUP BY event, image, build_id
    ORDER BY event, period DESC, image, build_id;

-- The recordings in which a symbol has the largest share: where to look first.
CREATE OR REPLACE TEMP MACRO where_hot(files, name) AS TABLE
    SELECT filename, event, round(100 * sum(period) FILTER (symbol = name) / sum(period), 2) AS percent
    FROM recorded(files)
    GROUP BY filename, event
    HAVING percent IS NOT NULL
    ORDER BY percent DESC, filename, event;
