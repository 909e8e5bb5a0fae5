"""The one report writer, with its tables, charts and statistics."""
