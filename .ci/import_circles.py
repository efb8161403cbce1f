"""Fails if modules import each other in a circle, even inside a function or only for types."""

import graphlib
import sys

import grimp

graph = grimp.build_graph("cardenvs", cache_dir=None)
imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
try:
    graphlib.TopologicalSorter(imports).prepare()
except graphlib.CycleError as error:
    sys.exit(f"an import circle: {' <- '.join(error.args[1])}")
