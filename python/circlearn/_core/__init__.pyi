from . import columns as columns
from . import dual as dual
from . import kernels as kernels
from . import layers as layers
from . import lvq as lvq
from . import pairs as pairs
from . import partitioned as partitioned
from . import primal as primal
from . import series as series
from . import smooth as smooth
from . import trees as trees

LEVELS: list[str]
LEVEL: str
