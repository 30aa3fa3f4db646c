from . import community as community
from . import datasets as datasets
from . import evaluation as evaluation
from . import layout as layout
from . import normalization as normalization
from . import similarity as similarity
from . import sparsification as sparsification
from .community import find_communities as find_communities
from .core.errors import SimnetError as SimnetError
from .core.network import Network as Network
from .core.partition import Partition as Partition
from .core.table import Table as Table
from .evaluation import evaluate as evaluate
from .export import read_graph as read_graph
from .export import to_anndata as to_anndata
from .export import write_graph as write_graph
from .layout import compute_layout as compute_layout
from .normalization import complement_code as complement_code
from .normalization import fit_normalization as fit_normalization
from .normalization import normalize as normalize
from .sparsification import sparsify as sparsify
from .study.assignment import assign as assign
from .study.build import build_network as build_network
from .study.build import similarity_graph as similarity_graph
from .study.matrix import similarity_matrix as similarity_matrix
from .tables import read_table as read_table

__version__: str
