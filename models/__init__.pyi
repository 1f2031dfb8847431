from .ghn import GHNAutoAssociator as GHNAutoAssociator
from .norms.conversion import replace_batch_norm as replace_batch_norm
from .norms.habituation import HabituationNorm as HabituationNorm
from .shallow.network import HNShallowFBCSPNet as HNShallowFBCSPNet
