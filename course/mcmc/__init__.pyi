from . import targets as targets
from .blocks import Block as Block
from .chains import Chains as Chains
from .sampling import sample as sample
from .student_moves import Proposal as Proposal
from .target import Target as Target
