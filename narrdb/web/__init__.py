"""What pages and API routes share: the shell, forms, middleware and error handlers."""
