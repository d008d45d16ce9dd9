from filinglake.parsing.html.styles import class_declarations


def test_a_rule_after_an_import_is_kept():
    sheet = '@charset "utf-8"; @import url(a.css); .secret {display:none} p.b, .c {color:red}'
    assert class_declarations(sheet) == {
        "secret": "display:none",
        "b": "color:red",
        "c": "color:red",
    }
