"""A figure that is kept between redraws, so that only what moves is drawn again."""

from io import BytesIO
from typing import Any, TypeVar

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.gridspec import SubplotSpec
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from PIL import Image

from course_lib.plots.style import encode_png, figure, style_axes

_Artist = TypeVar("_Artist", bound=Artist)


class Canvas:
    """A figure with a cached background, and *live* artists that are drawn over it each time.

    The background is drawn again by itself when the limits, labels or title of any axes change.
    That is slow, so hold them steady. Text is slow too: put changing numbers in a caption.
    """

    def __init__(
        self, columns: int = 1, rows: int = 1, *, width: float = 9.4, height: float = 3.5,
        **options: Any,
    ) -> None:  # fmt: skip
        """Take the arguments of `figure`. The default size fits JupyterLab at 1280×720."""
        self.fig, self.axes = figure(columns, rows, width=width, height=height, **options)
        self._agg = FigureCanvasAgg(self.fig)
        self._live: list[Artist] = []
        self._background: Any = None
        self._frame: list[tuple[Any, ...]] = []

    def live(self, artist: _Artist) -> _Artist:
        """Mark an artist as one that changes. Live artists are drawn in order of `zorder`."""
        artist.set_animated(True)
        self._live.append(artist)
        return artist

    def line(self, ax: Axes, *style: str, **options: Any) -> Line2D:
        """Add an empty live line, to be filled with `set_data`. Arguments are those of `plot`."""
        return self.live(ax.plot([], [], *style, **options)[0])

    def add_axes(self, place: SubplotSpec) -> Axes:
        """Add axes in the course's style, for a panel that spans several places of the grid."""
        ax = self.fig.add_subplot(place)
        style_axes(ax)
        return ax

    def png(self, *, small: bool = False) -> bytes:
        """Draw the figure. `small=True` takes longer but suits a picture that will be saved."""
        if self._background is None or self._frame != self._describe_frame():
            self._draw_background()
        else:
            self._agg.restore_region(self._background)
        for artist in sorted(self._live, key=lambda artist: artist.get_zorder()):
            self.fig.draw_artist(artist)
        image = Image.fromarray(np.asarray(self._agg.buffer_rgba())).convert("RGB")
        if small:
            return encode_png(image)
        file = BytesIO()
        image.save(file, "png", compress_level=1)
        return file.getvalue()

    def _draw_background(self) -> None:
        # Matplotlib leaves animated artists out of a draw, except for images.
        images = [a for a in self._live if isinstance(a, AxesImage) and a.get_visible()]
        for image in images:
            image.set_visible(False)
        self._agg.draw()
        for image in images:
            image.set_visible(True)
        self._background = self._agg.copy_from_bbox(self.fig.bbox)
        self._frame = self._describe_frame()

    def _describe_frame(self) -> list[tuple[Any, ...]]:
        return [
            (
                ax.get_xlim(),
                ax.get_ylim(),
                ax.get_xlabel(),
                ax.get_ylabel(),
                ax.title.get_animated() or ax.get_title(),
                ax.get_visible(),
            )
            for ax in self.fig.axes
        ]


def round_up(value: float, ladder: tuple[float, ...] = (1, 2, 5)) -> float:
    """Return the next round number at or above `value`: an axis limit that seldom changes."""
    if not 0 < value < np.inf:
        return 1.0
    decade = 10.0 ** np.floor(np.log10(value))
    return float(decade * next(rung for rung in (*ladder, 10) if rung >= min(value / decade, 10)))
