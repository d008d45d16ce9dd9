"""Filings beyond the demo's: hostile, typewritten, and with a PDF and a picture inside."""

import binascii

import pymupdf

from tests.pipeline.filings import BREAK, COVER

MARKUP_AS_TEXT = "<img src=x onerror=alert(1)>"
FORMULA = "=SUM(1+1) fees"

# Whatever these would fetch is on the server itself, under /leak.
HOSTILE = f"""{COVER.format(company="Wormwood", year=2024)}{BREAK}
<style>.loud {{ font-weight: bold; background: url(/leak/class) }} @import "/leak/sheet";</style>
<script>document.title = "ran"</script><link rel="stylesheet" href="/leak/link">
<meta http-equiv="refresh" content="0;url=/leak/refresh"><base href="/leak/">
<p class="loud" onclick="alert(1)" title="a > b">Our absinthe is distilled in copper stills.</p>
<p style="color:red;background:u\\72l(/leak/escaped)">
Absinthe labels read &lt;img src=x onerror=alert(1)&gt; in small print.</p>
<img src="/leak/picture" onerror="alert(1)" alt="x> <script>alert(1)</script>">
<a href="javascript:alert(1)">More</a><iframe src="/leak/frame"></iframe>
<svg onload="alert(1)"><image href="/leak/svg"/></svg><form action="/leak/form"><input></form>
<p><b>Fees</b></p><p>(in thousands)</p>
<table><tr><td></td><td>2024</td><td>2023</td></tr>
<tr><td>{FORMULA}</td><td>1,200</td><td>(300)</td></tr>
<tr><td>@other fees</td><td>1,200</td><td>1,200</td></tr>
<tr><td>Total fees</td><td>2,400</td><td>900</td></tr></table></body></html>"""

TYPEWRITTEN = """\
                  SECURITIES AND EXCHANGE COMMISSION
                              FORM 10-K
             For the fiscal year ended December 31, 1995

                          TALLOW WORKS INC.
         (Exact name of registrant as specified in its charter)
<PAGE>
     We pour candles from beeswax & tallow, in batches of <b>500</b>,
and sell them to lighthouses along the coast.

<TABLE>
<CAPTION>
                                         1995          1994
                                        ------        ------
<S>                                     <C>           <C>
Wicks..............................      4,100         3,900
Moulds.............................      4,100         2,250
Total supplies.....................      8,200         6,150
</TABLE>
<PAGE>
     Our only warehouse stands beside the harbour of a small town.
"""


def odd_filings():
    return {
        "wormwood.htm": HOSTILE,
        "tallow.txt": TYPEWRITTEN,
        "bundle.txt": _submission(),
        "<i>broken.pdf": b"%PDF-1.7\n1 0 obj",
    }


def _submission():
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_text((72, 100), "The zeppelin hangar was sold in March for a modest gain.")
        page.insert_text((72, 400), "Helium is bought under a contract that runs for ten years.")
        picture, pdf = page.get_pixmap(clip=(0, 0, 8, 8)).tobytes("png"), document.tobytes()
    main = COVER.format(company="Bundle", year=2024) + '<img src="logo.png"></body></html>'
    members = [
        ("10-K", "main.htm", main),
        ("EX-10", None, "The lease of the mooring mast ends when the airship is retired."),
        ("EX-10", None, "The pilot shall be paid in full on the first day of each month."),
        ("EX-99", "letter.pdf", f"<PDF>\n{_uuencoded(pdf)}</PDF>"),
        ("GRAPHIC", "logo.png", _uuencoded(picture)),
    ]
    return "".join(
        f"<DOCUMENT>\n<TYPE>{kind}\n{f'<FILENAME>{name}' if name else ''}\n"
        f"<TEXT>\n{body}\n</TEXT>\n</DOCUMENT>\n"
        for kind, name, body in members
    )


def _uuencoded(data):
    lines = (binascii.b2a_uu(data[at : at + 45], backtick=True) for at in range(0, len(data), 45))
    return f"begin 644 file\n{b''.join(lines).decode()}`\nend\n"
