"""The database: transactions, paging, searching and reclaiming space."""
