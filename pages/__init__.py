"""One module a page. No SQL and no rules: a page calls the services and draws what they give."""
