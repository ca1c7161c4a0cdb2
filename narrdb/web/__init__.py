"""What pages and API routes share: the theme, forms, middleware and error handlers."""
