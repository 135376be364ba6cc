import json
from functools import cache

import jsonschema

from tests.shared_data import FORMATS


@cache
def validator():
    return jsonschema.Draft7Validator(json.loads((FORMATS / "schema/iiif_3_0.json").read_text()))
