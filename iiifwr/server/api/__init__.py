"""The JSON API: thin, typed routes over the Python API. Their types also make its OpenAPI document."""
