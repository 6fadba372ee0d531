"""What is already loaded in the process that `launching` forks."""

import gc
import importlib

from tests import savings

for name in ("alembic.command", "dbos", "fastapi", "pandas", "plotly.graph_objects", "cli.serving"):
    importlib.import_module(name)
savings.look_for_components_once()
savings.manifest_scanner.scan_component_manifests()
gc.freeze()  # or each fork's collector would copy all these pages
