"""The web server: IIIF for viewers, the JSON API, the workbench's pages, and who may see which."""
