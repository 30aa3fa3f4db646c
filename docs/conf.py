"""Sphinx's settings. From the project's root: ``sphinx-build -W -c docs . build/manual``."""

import simnet

project, release = "simnet", simnet.__version__
copyright = "2027, the simnet developers"

extensions = ["myst_nb", "numpydoc", "sphinx.ext.autodoc"]
root_doc = "docs/index"
include_patterns = ["docs/*.md", "tutorials/*.md"]
html_theme = "furo"

myst_heading_anchors = 3
nb_execution_mode = "force"
nb_execution_in_temp = True
nb_execution_raise_on_error = True
nb_execution_timeout = 300
numpydoc_show_class_members = False
autodoc_typehints = "none"
