"""Work on recordings: replay, reports, the estimator, evaluation and ONNX."""
