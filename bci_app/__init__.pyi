from .acquisition.files.opening import read_recording as read_recording
from .calibration.from_recordings import calibrate as calibrate
from .calibration.profiles.profile import Profile as Profile
from .control.outputs.settings import OutputSettings as OutputSettings
from .errors import BciError as BciError
from .live.decision_stream import decisions as decisions
from .offline.estimator import MotorImageryClassifier as MotorImageryClassifier
from .offline.replaying import replay as replay
