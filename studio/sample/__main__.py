"""`python -m studio.sample` makes the sample newscast anew."""

from studio.sample.render import write_newscast
from studio.sample.running_order import SAMPLE

write_newscast(SAMPLE)
print(f"{SAMPLE}: {SAMPLE.stat().st_size / 1e6:.1f} MB")
