"""The HTML report, `templates.json`, and records in the formats that people ask for."""
