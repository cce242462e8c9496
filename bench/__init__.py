"""Measures upsert against the scripts that it replaces. `python3 -m bench --help` lists the commands."""
