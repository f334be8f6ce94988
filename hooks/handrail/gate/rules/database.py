"""Dropping, emptying and resetting databases."""

from handrail.gate import queries
from handrail.gate.rule import Rule

WHY = "drops or empties data in a database"
RULES = (
    Rule(
        "psql mysql mysqlsh sqlite3 duckdb clickhouse clickhouse-client cockroach cqlsh sqlcmd sqlplus usql snowsql "
        "trino influx",
        test=queries.sql_destroys,
    ),
    Rule("bq", "query", test=queries.sql_destroys),
    Rule("wrangler", "d1 execute", test=queries.sql_destroys),
    Rule("turso prisma supabase wp", "db shell|execute|query", test=queries.sql_destroys),
    Rule("django-admin rails", "dbshell|dbconsole|db", test=queries.sql_destroys),
    Rule("heroku", "pg:psql|psql", test=queries.sql_destroys),
    Rule("mongosh", test=queries.mongo_destroys),
    Rule("redis-cli", test=queries.redis_destroys),
    Rule("dropdb pg_dropcluster"),
    Rule("mysqladmin", "... drop"),
    Rule("pg_restore", flags="-c --clean", test=lambda call: call.has("-d --dbname")),
    Rule("mongorestore mongoimport", flags="--drop", unless="--dryRun"),
    Rule("prisma", "migrate reset"),
    Rule("prisma", "db push", flags="--force-reset --accept-data-loss"),
    Rule("drizzle-kit", "drop"),
    Rule("drizzle-kit", "push|push:*", flags="--force"),
    Rule(
        "rails",
        "... db:drop*|db:reset*|db:purge*|db:migrate:reset|db:truncate_all|db:seed:replant|db:schema:load*|"
        "db:structure:load",
        unless="-T --tasks -D --describe -n",
    ),
    Rule("django-admin", "flush|reset_db|reset_schema"),
    Rule("django-admin", "migrate * zero", unless="--plan"),
    Rule("supabase wp", "db reset|drop|clean"),
    Rule("supabase", "stop", flags="--no-backup"),
    Rule("artisan", "migrate:fresh|migrate:reset|migrate:refresh|db:wipe", unless="--pretend"),
    Rule("console", "doctrine:database:drop|doctrine:schema:drop"),
    Rule("mix", "... ecto.drop|ecto.reset"),
    Rule("alembic", "downgrade base", unless="--sql"),
    Rule("sequelize sequelize-cli typeorm", "... db:drop|db:migrate:undo:all|schema:drop"),
    Rule("knex", "migrate:rollback", flags="--all"),
    Rule("diesel sqlx", "database|db reset|drop"),
    Rule("dotnet", "ef database drop"),
    Rule("flyway", "... clean"),
    Rule("liquibase", "... dropAll|drop-all"),
    Rule("dbmate migrate", "... drop"),
    Rule("heroku", "pg:reset"),
)
