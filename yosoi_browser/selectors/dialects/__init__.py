"""CSS and XPath as other tools write them."""
