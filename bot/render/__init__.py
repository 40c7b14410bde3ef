"""A report as text, JSON, Markdown, SARIF or HTML."""
