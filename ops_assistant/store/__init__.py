"""The hub's database: its tables, their migrations and the queries on them."""
