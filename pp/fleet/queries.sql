-- DuckDB queries over what `opreport -l --format=csv --label KEY=VALUE` writes, a file for each recording.
--
--   duckdb -init queries.sql -c "FROM by_symbol('csv/*.csv') LIMIT 20"
--
-- `files` is a path, a pattern or a list of them; they may be gzipped. Period adds up over any sampling rates,
-- so shares and order go by it.
--
-- A label can have any name, so the queries leave labels behind before they use names of their own.

-- opreport puts an apostrophe before what a spreadsheet would take for a formula.
CREATE OR REPLACE TEMP MACRO plain_text(cell) AS regexp_replace(cell, '^''([-=+@\t\r])', '\1');

-- A cast would round.
CREATE OR REPLACE TEMP MACRO whole_number(cell) AS
    CASE WHEN contains(cell, '.') THEN error('a weight has a fraction: add such profiles up with opreport itself')
         ELSE cell::UBIGINT END;

-- Nothing is guessed: a build id can look like a number, and a folder such as image=v12 like a column.
-- No label has = in its name.
CREATE OR REPLACE TEMP MACRO csv_rows("=files") AS TABLE
    SELECT * REPLACE (coalesce(build_id, '') AS build_id, whole_number(samples) AS samples,
                      whole_number(period) AS period)
    FROM (SELECT plain_text(COLUMNS(* EXCLUDE ("=path"))) AS '\0', "=path"
          FROM read_csv("=files", header = true, delim = ',', quote = '"', escape = '"', all_varchar = true,
                        union_by_name = true, hive_partitioning = false, filename = '=path'));

-- Every row, with its labels and its file's `filename`. If a label has that name, the file's is `filename_1`.
CREATE OR REPLACE TEMP MACRO recorded("=files") AS TABLE
    FROM (SELECT * EXCLUDE ("=path"), "=path" AS filename FROM csv_rows("=files"));

CREATE OR REPLACE TEMP MACRO costs("=files", "=label") AS TABLE
    SELECT "=path" AS filename, "=label" AS label, event, image, build_id, symbol, samples, period
    FROM csv_rows("=files");

CREATE OR REPLACE TEMP MACRO totals(files) AS TABLE
    SELECT event, count(DISTINCT filename) AS recordings, sum(samples) AS samples, sum(period) AS period
    FROM costs(files, NULL)
    GROUP BY event
    ORDER BY event;

-- The fleet's hottest symbols. Builds stay apart.
CREATE OR REPLACE TEMP MACRO by_symbol(files) AS TABLE
    SELECT event, image, build_id, symbol, sum(samples) AS samples, sum(period) AS period,
           round(100 * sum(period) / sum(sum(period)) OVER (PARTITION BY event), 2) AS percent
    FROM costs(files, NULL)
    GROUP BY event, image, build_id, symbol
    ORDER BY event, period DESC, image, build_id, symbol;

-- The same within each value of a label: by_label('csv/*.csv', region).
CREATE OR REPLACE TEMP MACRO by_label(files, label_column) AS TABLE
    SELECT label, event, image, build_id, symbol, sum(samples) AS samples, sum(period) AS period,
           round(100 * sum(period) / sum(sum(period)) OVER (PARTITION BY label, event), 2) AS percent
    FROM costs(files, label_column)
    GROUP BY label, event, image, build_id, symbol
    ORDER BY label, event, period DESC, image, build_id, symbol;

-- Which builds of each image are running, and what they cost.
CREATE OR REPLACE TEMP MACRO by_build(files) AS TABLE
    SELECT event, image, build_id, count(DISTINCT filename) AS recordings, sum(samples) AS samples,
           sum(period) AS period
    FROM costs(files, NULL)
    GROUP BY event, image, build_id
    ORDER BY event, period DESC, image, build_id;

-- The recordings in which a symbol has the largest share: where to look first.
CREATE OR REPLACE TEMP MACRO where_hot(files, name) AS TABLE
    SELECT filename, event, round(100 * sum(period) FILTER (symbol = name) / sum(period), 2) AS percent
    FROM costs(files, NULL)
    GROUP BY filename, event
    HAVING percent IS NOT NULL
    ORDER BY percent DESC, filename, event;
