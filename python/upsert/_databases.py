"""Turns the ways in which SQLAlchemy and Django name a database into the text that the library takes."""

import contextlib
import os
import sys
import urllib.parse
from collections.abc import Mapping
from typing import Any

_NOT_SENT = {
    "assume_role", "autocommit", "charset", "client_encoding", "context", "cursor_factory", "init_command",
    "isolation_level", "pool", "prepare_threshold", "prepared_statement_cache_size", "row_factory",
    "server_side_binding", "sql_mode",
}
"""Settings of Django, or of a driver, that stand among those of the connection."""


def name_of(keyword: str, database: Any) -> Any:
    """Anything that it does not know is returned as it is."""
    if hasattr(database, "commit"):
        raise TypeError(
            f"`{keyword}` cannot be an open connection or a session, because a load has a transaction of its own and "
            "would not see yours; commit, and give the engine, Django's `connection.settings_dict`, a URL or a path"
        )
    if isinstance(database, Mapping):
        return _of_django(keyword, database)
    sqlalchemy = sys.modules.get("sqlalchemy.engine")
    database = getattr(database, "sync_engine", database)
    if sqlalchemy is not None and isinstance(database, sqlalchemy.Engine):
        return _of_engine(keyword, database)
    return _of_url(database) if sqlalchemy is not None and isinstance(database, sqlalchemy.URL) else database


def _of_engine(keyword: str, engine: Any) -> str:
    if engine.get_execution_options().get("schema_translate_map"):
        raise ValueError(f"`{keyword}` has a schema_translate_map; give its `url`, and the table as SCHEMA.TABLE")
    if not engine.dialect.driver.startswith("psycopg") or engine.dialect.is_async:
        return _of_url(engine.url)
    # Only a connection shows what `connect_args`, a `creator` and events add to the URL, such as another search path.
    # It comes from a pool of its own, since the engine's might be used up, or share the user's transaction.
    pool = engine.pool.recreate()
    try:
        with contextlib.closing(pool.connect()) as connection:
            return _of_psycopg(connection.dbapi_connection)
    finally:
        pool.dispose()


def _of_psycopg(connection: Any) -> str:
    info = connection.info
    if hasattr(info, "get_parameters"):
        settings = dict(info.get_parameters())
        # The driver's libpq fills in this default, which the library's own may be too old to know.
        if settings.get("sslcertmode") == "allow":
            del settings["sslcertmode"]
    else:
        settings = sys.modules["psycopg2.extensions"].parse_dsn(connection.dsn)
    settings["password"] = info.password
    with contextlib.closing(connection.cursor()) as cursor:
        cursor.execute(
            "select name, setting from pg_settings where name = 'search_path' and source = 'session' "
            "union all select 'role', current_user where current_user <> session_user"
        )
        for name, value in cursor.fetchall():
            _add_server_option(settings, name, value)
    return _for_url("postgresql", settings)


def _of_url(url: Any) -> str:
    if url.get_backend_name() == "sqlite":
        return _for_sqlite(url.database, is_uri="uri" in url.query)
    login = {"user": url.username, "password": url.password, "host": url.host, "port": url.port, "dbname": url.database}
    query = {name: value if isinstance(value, str) else ",".join(value) for name, value in url.query.items()}
    if url.get_backend_name() in ("mysql", "mariadb"):
        return _for_mysql(login | query)
    return _for_url(url.get_backend_name(), login | query)


def _of_django(keyword: str, entry: Mapping[str, Any]) -> str:
    if "ENGINE" not in entry:
        raise TypeError(f'`{keyword}` is a mapping, but not an entry of DATABASES, such as DATABASES["default"]')
    backend, options = entry["ENGINE"], dict(entry.get("OPTIONS") or {})
    if "sqlite" in backend or "spatialite" in backend:
        return _for_sqlite(entry.get("NAME"), is_uri=True)
    login = {name.lower(): entry.get(name) for name in ("USER", "PASSWORD", "HOST", "PORT")}
    login["dbname"] = entry.get("NAME")
    login = {name: value for name, value in login.items() if value}
    if "mysql" in backend:
        certificates = {f"ssl_{name}": path for name, path in options.pop("ssl", {}).items()}
        return _for_mysql(login | options | certificates)
    if "postg" not in backend:
        raise ValueError(f"`{keyword}` has the ENGINE {backend}, which is not known to be SQLite, PostgreSQL or MySQL")
    if role := options.get("assume_role"):
        _add_server_option(options, "role", role)
    return _for_url("postgresql", options | login)


def _add_server_option(settings: dict[str, Any], name: str, value: str) -> None:
    escaped = value.replace("\\", "\\\\").replace(" ", "\\ ")
    settings["options"] = f"{settings.get('options') or ''} -c {name}={escaped}".lstrip()


def _for_sqlite(name: Any, is_uri: bool) -> str:
    """A relative path gets `./`, or it could read as a URL or as libpq's settings."""
    path = os.fsdecode(name or ":memory:")
    return path if path == ":memory:" or (is_uri and path.startswith("file:")) else os.path.join(os.curdir, path)


def _for_mysql(settings: dict[str, Any]) -> str:
    if str(settings.get("host")).startswith("/"):
        settings["unix_socket"] = settings.pop("host")
    if "ssl_mode" in settings:
        settings["ssl_mode"] = settings["ssl_mode"].lower().replace("_", "-")
    names = {"unix_socket": "socket"} | {f"ssl_{each}": f"ssl-{each}" for each in ("mode", "ca", "cert", "key")}
    return _for_url("mysql", {names.get(name, name): value for name, value in settings.items()})


def _for_url(scheme: str, settings: Mapping[str, Any]) -> str:
    """`settings` have libpq's names. Those for which a URL has no place of their own go into its query."""
    rest = {name: str(value) for name, value in settings.items() if value not in (None, "") and name not in _NOT_SENT}
    is_list = "," in rest.get("host", "") + rest.get("port", "")
    host, port = ("", "") if is_list else (rest.pop("host", ""), rest.pop("port", ""))
    user, password, name = (_quote(rest.pop(part, "")) for part in ("user", "password", "dbname"))
    login = f"{user}:{password}@" if password else user and f"{user}@"
    server = (f"[{host}]" if ":" in host and "/" not in host else _quote(host)) + (port and f":{port}")
    query = "&".join(f"{name}={_quote(value)}" for name, value in rest.items())
    return f"{scheme}://{login}{server}/{name}" + (query and f"?{query}")


def _quote(text: str) -> str:
    return urllib.parse.quote(text, safe="")
