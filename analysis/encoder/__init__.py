"""The one transformer pass over a book: chunk vectors, and token states for the trained heads."""

import os

# Left alone, ONNX Runtime reports its use to Microsoft. It reads this once, as it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
