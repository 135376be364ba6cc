"""Routes outside the JSON API and the workbench's pages, one blueprint a module."""
