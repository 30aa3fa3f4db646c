"""Networks in the files and containers of Gephi, Cytoscape, spreadsheets and scanpy."""

from simnet.export.formats import check_graph_path, graph_files, read_graph, write_graph
from simnet.export.single_cell import to_anndata
from simnet.export.spreadsheet import write_csv

__all__ = [
    "check_graph_path",
    "graph_files",
    "read_graph",
    "to_anndata",
    "write_csv",
    "write_graph",
]
