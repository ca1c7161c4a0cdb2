"""The API's part of the Django settings."""

REST_FRAMEWORK = {
    # Tokens come first so that a request without credentials gets 401 and a challenge.
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "narrdb.web.authentication.HashedTokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["narrdb.web.bodies.SmallJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_THROTTLE_CLASSES": ["narrdb.web.throttling.PerMinute"],
    "EXCEPTION_HANDLER": "narrdb.web.api_errors.explain",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "narrdb API",
    "DESCRIPTION": (
        "Books, passages, speakers and arcs, and people's labels. Log in, or send the header "
        "`Authorization: Token KEY` with the key from the page REST API. "
        "Send an `Idempotency-Key` of your choosing to make a retry safe."
    ),
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    # Tells an uploaded file from the address of one.
    "COMPONENT_SPLIT_REQUEST": True,
    "SORT_OPERATIONS": False,
    # Each kind of label has its own `kind` and `value`, and shared enums would clash by name.
    "POSTPROCESSING_HOOKS": [],
    # By default the schema is public, and its page loads scripts from a CDN.
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}
