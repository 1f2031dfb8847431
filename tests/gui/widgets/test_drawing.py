from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF, QImage, QPainter

from bci_app.gui.widgets.drawing import ink, write_fitted


def test_long_text_shrinks_to_fit_after_a_shape_with_no_outline():
    image = QImage(200, 40, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        ink(painter, "#000000")
        write_fitted(painter, QRectF(image.rect()), "Incomprehensibilities", 36)
        assert 170 < QFontMetricsF(painter.font()).horizontalAdvance("Incomprehensibilities") <= 200
