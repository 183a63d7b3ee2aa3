"""The paper as data: its models, systems, tables, claims and published figures."""
