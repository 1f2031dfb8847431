from .ghn import GHNAutoAssociator as GHNAutoAssociator
from .norms.batch_norm import FrozenBatchNorm as FrozenBatchNorm
from .norms.batch_norm import MomentBatchNorm as MomentBatchNorm
from .norms.conversion import replace_batch_norm as replace_batch_norm
from .norms.habituation import HabituationNorm as HabituationNorm
from .shallow.network import HNShallowFBCSPNet as HNShallowFBCSPNet
