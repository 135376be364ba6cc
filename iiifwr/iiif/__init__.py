"""Results as IIIF documents. The builders take values and return JSON; `documents` fills them from a workspace."""
