"""Small files in the manner of real instruments and programs. The contents are made up."""

import numpy as np
import pandas as pd
import pytest

from fitting import read_table

_ = np.nan
XY = [[1, 2.5], [2, 3.5], [3, 5.25]]
XYZ = [[1, 2.5, 7], [2, 3.5, 8], [3, 5.25, 6]]


def at(text):
    return pd.Timestamp(text)


def xy(separator=",", end="\n", rows=XY):
    return "".join(separator.join(map(str, row)) + end for row in rows)


def xyz(separator=",", end="\n"):
    return xy(separator, end, XYZ)


# Each case is the file, the names (None where there are none to expect), and the rows.
CASES = {
    "two rows": ("x,y\n1,2\n3,4", ["x", "y"], [[1, 2], [3, 4]]),
    "decimal commas parted by commas": ("1,0, 2,5\n2,0, 3,5\n3,0, 5,25\n", None, XY),
    "footnotes": ("x y\n1 2.5*\n2 3.5#\n3 5.25\n", ["x", "y"], XY),
    "mostly one word": ("x,y\n1,OVER\n2,OVER\n3,5.5\n4,OVER\n", ["x", "y"], [[1, _], [2, _], [3, 5.5], [4, _]]),
    "settings in the margin": (
        "info,x,y\nTitle=,1,2.5\nUser=me,2,3.5\n,3,5.25\n,4,6\n,5,7\n",
        ["info", "x", "y"],
        [["Title=", 1, 2.5], ["User=me", 2, 3.5], [_, 3, 5.25], [_, 4, 6], [_, 5, 7]],
    ),
    "a total named in the margin": (",x,y\n,1,2.5\n,2,3.5\n,3,5.25\nTotal,6,11.25\n", ["x", "y"], XY),
    "offsets above a log": (
        "day,a,b,c\n,9,,\n2026-03-25,1,2,3\n2026-03-26,4,5,6\n",
        ["day", "a", "b", "c"],
        [[at("2026-03-25"), 1, 2, 3], [at("2026-03-26"), 4, 5, 6]],
    ),
    "more tabbed names than columns": ("x\ty\tz\n" + xy("   "), ["x", "y"], XY),
    "a wider row of other names": ("path,file,day,who,why\nTrace\n" + xy(), ["Column 1", "Column 2"], XY),
    "one row": ("x;y\n1;2\n", ["x", "y"], [[1, 2]]),
    "whole numbers, no names": ("1,20\n2,35\n3,31\n", None, [[1, 20], [2, 35], [3, 31]]),
    "one column": ("mass\n1.5\n2.5\n4\n", ["mass"], [[1.5], [2.5], [4]]),
    "one column of decimal commas": ("Masse\n1,5\n2,5\n4,25\n", ["Masse"], [[1.5], [2.5], [4.25]]),
    "one column with a word": ("y\n1\nERR\n3\n4\n5\n", ["y"], [[1], [_], [3], [4], [5]]),
    "one column under settings": ("Gain: 3\nRate: 100\n\n5\n6\n9\n", None, [[5], [6], [9]]),
    "labels and one value": ("name,value\nab,1.5\ncd,2\n", ["name", "value"], [["ab", 1.5], ["cd", 2]]),
    "labels with numbers": ("id\tv\nRun 100 A\t2\nRun 200 B\t3\n", ["id", "v"], [["Run 100 A", 2], ["Run 200 B", 3]]),
    "labels with a hash": ("id,a,b\n#1,2,3\n#2,4,5\n", ["id", "a", "b"], [["#1", 2, 3], ["#2", 4, 5]]),
    "labels that are partly numbers": (
        "id,v\nA1,1\n2,2\nB3,4\n4,3\nC,9\n6,1\n",
        ["id", "v"],
        [["A1", 1], ["2", 2], ["B3", 4], ["4", 3], ["C", 9], ["6", 1]],
    ),
    "years as names": (
        "Land,1990,2000\nA,5,7\nB,6,9\n",
        ["Land", "1990", "2000"],
        [["A", 5, 7], ["B", 6, 9]],
    ),
    "wavelengths as names": ("Time,450,600\n" + xyz(), ["Time", "450", "600"], XYZ),
    "quantities as names": ("t,5 mM,10 mM\n" + xyz(), ["t", "5 mM", "10 mM"], XYZ),
    "two rows of names": (",A,\nt,mass,volume\n" + xyz(), ["t", "mass", "volume"], XYZ),
    "grouped names": (
        "A,,B,\nx,y,x,y\n1,2,3,4\n5,6,7,8\n",
        ["A x", "A y", "B x", "B y"],
        [[1, 2, 3, 4], [5, 6, 7, 8]],
    ),
    "a name on two lines": ('"Time\n(s)","Mass\n(g)"\n' + xy(), ["Time (s)", "Mass (g)"], XY),
    "Excel's separator line": ("sep=;\nx;y\n" + xy(";"), ["x", "y"], XY),
    "totals": ("x,y\n" + xy() + "Total,11.25\n", ["x", "y"], XY),
    "totals under labels": ("k,v\na,1\nb,2\nc,4\nTotal,7\n", ["k", "v"], [["a", 1], ["b", 2], ["c", 4]]),
    "totals with no label": ("x,y\n" + xy() + "\n,11.25\n", ["x", "y"], XY),
    "a last row that stands apart": ("x,y\n" + xy() + "4,6\n\n2.5,4.3\n", ["x", "y"], [*XY, [4, 6]]),
    "repeated names": ("x,y\n" + xy() + "x,y\n" + xy(), ["x", "y"], XY + XY),
    "a message among the rows": ("x y\n1 2.5\nlamp restarted\n2 3.5\n3 5.25\n", ["x", "y"], XY),
    "a message with a number": ("x y\n1 2.5\n2 3.5\npaused for 5 min\n3 5.25\n", ["x", "y"], XY),
    "a row commented out": ("x,y\n1,2.5\n#9,9\n2,3.5\n3,5.25\n", ["x", "y"], XY),
    "double spacing": ("x,y\n\n" + xy(end="\n\n"), ["x", "y"], XY),
    "words at both ends": ("x,y\n0,OVER\n" + xy() + "4,<0.1\n", ["x", "y"], [[0, _], *XY, [4, _]]),
    "loose numbers as x": ("x,y\nblank,0\n" + xy() + ">4,7\n", ["x", "y"], [[_, 0], *XY, [_, 7]]),
    "comments at the ends of rows": (
        "x y\n1 2.5 # a b\n2 3.5\n3 5.25\n4 1\n",
        ["x", "y", "Column 3"],
        [[1, 2.5, "# a b"], [2, 3.5, _], [3, 5.25, _], [4, 1, _]],
    ),
    "full-width digits": ("x,y\n１,２.５\n2,3.5\n3,5.25", ["x", "y"], XY),
    "names that pandas made up": ("0,1,2\n" + xyz(), ["0", "1", "2"], XYZ),
    "numbered channels over units": ("x-axis,1,2\nsecond,Volt,Volt\n" + xyz(), ["x-axis", "1", "2"], XYZ),
    "a second scan with other names": ("#L a b\n" + xy(" ") + "\n#S 2\n#L c d\n1 5.5\n2 6.5\n", ["a", "b"], XY),
    "a wide block of settings": ("1 2 3 4 5 6\nx y\n" + xy(" "), ["x", "y"], XY),
    "a spectrum of one column": ("$DATA:\n0 3\n5\n9\n7\n8\n$ROI:\n0\n", None, [[5], [9], [7], [8]]),
    "JSON in a fence": ('```json\n[{"x": 1, "y": 2}]\n```\n', ["x", "y"], [[1, 2]]),
    "gaps at both ends": ("x,y\n,1\n" + xy() + "4,\n", ["x", "y"], [[_, 1], *XY, [4, _]]),
    "a count above the rows": ("Sample 7\n3\n" + xy(" "), None, XY),
    "tabs that only align": ("x\t\ty\n1\t\t2\n100000000\t3\n5\t\t4\n", ["x", "y"], [[1, 2], [1e8, 3], [5, 4]]),
    "two sensors in turn": ("t\ta\tb\n1\t5\n2\t\t6\n3\t7\n", ["t", "a", "b"], [[1, 5, _], [2, _, 6], [3, 7, _]]),
    "an empty column and an unnamed one": (
        "x,a,b,\n1,,2,3\n4,,5,6\n",
        ["x", "a", "b", "Column 4"],
        [[1, _, 2, 3], [4, _, 5, 6]],
    ),
    "a separator too many in the names": ("x\t\ty\n" + xy("\t"), ["x", "y"], XY),
    "leading zeros under two names": ("year,month\n2020,01\n2020,02\n", ["year", "month"], [[2020, 1], [2020, 2]]),
    "comma and tab": ("x,\ty\n" + xy(",\t"), ["x", "y"], XY),
    "spaces and decimal commas": ("1,5 200,5\n2,5 300,25\n", None, [[1.5, 200.5], [2.5, 300.25]]),
    "blank cells in fixed widths": (
        "   x     a     b\n 1.0   2.0   3.0\n 2.0         4.0\n 3.0   5.0   6.0\n",
        ["x", "a", "b"],
        [[1, 2, 3], [2, _, 4], [3, 5, 6]],
    ),
    "labels with spaces in fixed widths": (
        "City        T     p\nNew York   1.5   2.0\nOslo       2.5   3.0\nBerlin     3.5   4.0\n",
        ["City", "T", "p"],
        [["New York", 1.5, 2], ["Oslo", 2.5, 3], ["Berlin", 3.5, 4]],
    ),
    "Fortran": (
        "  X  Y  Z\n 0.1000D+01-0.2500D+01-0.1000-100\n 0.2000D+01 0.3500D+01 **********\n",
        ["X", "Y", "Z"],
        [[1, -2.5, -1e-101], [2, 3.5, _]],
    ),
    "R": ('"x" "y"\n"1" 1 2.5\n"2" 2 NA\n', ["Column 1", "x", "y"], [[1, 1, 2.5], [2, 2, _]]),
    "R with row names": ("x\ty\na\t1\t2.5\nb\t2\t3\n", ["Column 1", "x", "y"], [["a", 1, 2.5], ["b", 2, 3]]),
    "Markdown": ("| x | y |\n|:--|--:|\n| 1 | 2.5 |\n| 2 | 3.5 |\n| 3 | 5.25 |\n", ["x", "y"], XY),
    "boxes": ("+---+-----+\n| x | y |\n+---+-----+\n|1|2.5|\n|2|3.5|\n|3|5.25|\n+---+-----+\n", ["x", "y"], XY),
    "a comment that is too short to be names": ("# my data\n" + xyz(" "), ["Column 1", "Column 2", "Column 3"], XYZ),
    "NumPy": ("# x,y\n" + xy(), ["x", "y"], XY),
    "gnuplot": ("# Curve 0 of 1, 3 points\n#\tx\ty\n" + xy("\t"), ["x", "y"], XY),
    "COMSOL": (
        "% Model:   a.mph\n% Nodes:   3\n% x           T (K)\n" + xy("             "),
        ["x", "T (K)"],
        XY,
    ),
    "Touchstone": ("! Analyser\n# Hz S RI R 50\n! freq re im\n" + xyz(" "), ["freq", "re", "im"], XYZ),
    "Grace": ('# made\n@ title "RMSD"\n@ view 0.15, 0.15\n@TYPE xy\n' + xy("   ") + "&\n", None, XY),
    "JCAMP pairs": (
        "##TITLE=a\n##NPOINTS=3\n##XYPOINTS=(XY..XY)\n" + xy(", ") + "##END=\n",
        ["Column 1", "Column 2"],
        XY,
    ),
    "Origin": ("Time\tForce\ns\tN\n\tfirst run\n" + xy("\t"), ["Time", "Force"], XY),
    "Vernier": (
        "Vernier Format 2\nrun.cmbl 5/3/2020 10:00:00 .\nLatest\nTime\tForce\nt\tF\ns\tN\n\n" + xy("\t"),
        None,
        XY,
    ),
    "PASCO": ("Run #1,Run #1\nTime (s),Position (m)\n" + xy(), ["Time (s)", "Position (m)"], XY),
    "phyphox": ('"Time (s)";"a (m/s^2)"\n1,000E0;2,500E0\n2,000E0;-3,5E-1\n', None, [[1, 2.5], [2, -0.35]]),
    "LabVIEW": (
        "LabVIEW Measurement\t\nWriter_Version\t2\nDate\t2020/01/31\nTime\t10:11:12,5\n***End_of_Header***\t\n\t\n"
        "Channels\t2\t\t\nSamples\t3\t3\t\nDate\t2020/01/31\t2020/01/31\t\nX0\t0,0E+0\t0,0E+0\t\nDelta_X\t1,0\t1,0\t\n"
        "***End_of_Header***\t\t\t\nX_Value\tU\tI\tComment\n1,0\t2,5\t7,0\n2,0\t3,5\t8,0\n3,0\t5,25\t6,0\n",
        ["X_Value", "U", "I"],
        XYZ,
    ),
    "Campbell": (
        '"TOA5","Hut","CR1000","1234","Std.32","CPU:a.CR1","5678","T1"\n"TIMESTAMP","RECORD","BattV","AirT"\n'
        '"TS","RN","Volts","Deg C"\n"","","Min","Avg"\n'
        '"2020-01-31 23:00:00",0,12.5,"NAN"\n"2020-01-31 24:00:00",1,12.4,-3.5\n',
        ["TIMESTAMP", "RECORD", "BattV", "AirT"],
        [[at("2020-01-31 23:00"), 0, 12.5, _], [at("2020-02-01"), 1, 12.4, -3.5]],
    ),
    "Gamry": (
        "EXPLAIN\nTAG\tCV\nVINIT\tPOTEN\t0.0\tF\tInitial E\nSCANRATE\tQUANT\t1.0E+002\tRate\nCURVE\tTABLE\t3\n"
        "\tPt\tT\tVf\tOver\n\t#\ts\tV vs. Ref.\tbits\n\t0\t0.1\t2.5E-001\t...........\n\t1\t0.2\t3E-001\t..a........\n",
        ["Pt", "T", "Vf", "Over"],
        [[0, 0.1, 0.25, "..........."], [1, 0.2, 0.3, "..a........"]],
    ),
    "Netzsch": (
        "#FORMAT:NETZSCH5\n#SAMPLE MASS /mg:10,5\n\n##Temp./°C;Time/min;Mass/%\n 1,0; 2,5; 7\n 2,0; 3,5; 8\n",
        ["Temp./°C", "Time/min", "Mass/%"],
        XYZ[:2],
    ),
    "TA": ("Size\t5.2\tmg\nNsig\t3\nSig1\tTime (min)\nKcell\t1.05\nStartOfData\n" + xyz("\t"), None, XYZ),
    "Mettler": (
        "Curve Values:\n  Index      t     Value\n           [s]      [mW]\n      1    2.5         7\n"
        "      2    3.5         8\n      3   5.25         6\n\nResults:\n  Onset  156.6 °C\n",
        ["Index", "t", "Value"],
        XYZ,
    ),
    "Ocean": (
        "Integration Time (usec): 1000 (USB1)\nPixels: 3\n>>>>>Begin Spectral Data<<<<<\n"
        + xy("\t")
        + ">>>>>End Spectral Data<<<<<\n",
        ["Column 1", "Column 2"],
        XY,
    ),
    "Cary": (
        "Sample1,,\nWavelength (nm),Abs,\n" + xy(end=",\n") + "\nSample1,\nStart (nm)  800.0\nAve Time (sec)  0.1\n",
        ["Wavelength (nm)", "Abs"],
        XY,
    ),
    "PerkinElmer": ("PE UV\n   -1\n1.0\n400.0\n0\n0\n#GR\nNM\nA\n1.0\n0.0\n3\n8\n#DATA\n" + xy("\t"), None, XY),
    "Keithley": (
        "Style,Standard\nCapacity,100000\nCount,3\nBase Time,01/31/2020 10:00:00.5\nIndex,Reading,Unit\n"
        "1,+2.5E-03,Amp DC\n2,+3.5E-03,Amp DC\n",
        ["Index", "Reading", "Unit"],
        [[1, 0.0025, "Amp DC"], [2, 0.0035, "Amp DC"]],
    ),
    "Tektronix, settings beside the data": (
        "Record Length,5,,1,2.5,\nSample Interval,1e-3,,2,3.5,\nSource,CH1,,3,5.25,\n,,,4,1,\n,,,5,2,\n,,,6,3,\n"
        ",,,7,3,\n,,,8,3,\n",
        None,
        [
            ["Record Length", 5, 1, 2.5],
            ["Sample Interval", 0.001, 2, 3.5],
            ["Source", _, 3, 5.25],
            *([_, _, x, y] for x, y in [(4, 1), (5, 2), (6, 3), (7, 3), (8, 3)]),
        ],
    ),
    "Quantum Design": (
        "[Header]\nINFO,1.5,MASS\n[Data]\nComment,Time (sec),Moment (emu)\n,1,2.5\n,2,3.5\n",
        ["Comment", "Time (sec)", "Moment (emu)"],
        [[_, 1, 2.5], [_, 2, 3.5]],
    ),
    "NOAA buoy": (
        "#YY  MM WSPD  GST\n#yr  mo  m/s  m/s\n2020 01  5.0   MM\n2020 02  6.5  7.0\n2020 03  6.0  8.0\n",
        ["YY", "MM", "WSPD", "GST"],
        [[2020, 1, 5, _], [2020, 2, 6.5, 7], [2020, 3, 6, 8]],
    ),
    "USGS": (
        "# gauge\nagency\tdatetime\tflow\n5s\t20d\t14n\nUSGS\t2020-01-01\t5.5\nUSGS\t2020-01-02\t6\n",
        ["agency 5s", "datetime 20d", "flow 14n"],
        [["USGS", at("2020-01-01"), 5.5], ["USGS", at("2020-01-02"), 6]],
    ),
    "dates and times among spaces": (
        "Date Time T\n2020-01-31 10:00:00 1.5\n2020-01-31 10:00:30 2\n",
        ["Date Time", "T"],
        [[at("2020-01-31 10:00"), 1.5], [at("2020-01-31 10:00:30"), 2]],
    ),
    "dates in words": (
        "when,T\n3 Jan 2020,1\n4 Jan 2020,2\n",
        ["when", "T"],
        [[at("2020-01-03"), 1], [at("2020-01-04"), 2]],
    ),
    "settings in JSON above": ('{"gain": 3}\nx,y\n' + xy(), ["x", "y"], XY),
    "JSON records": ('[{"x": 1, "y": 2.5}, {"y": 1.234}]', ["x", "y"], [[1, 2.5], [_, 1.234]]),
    "JSON columns": ('{"title": "a", "x": [1, 2], "y": [2.5, null]}', ["x", "y"], [[1, 2.5], [2, _]]),
    "JSON lines": ('{"x": 1, "p": {"y": 2}}\n{"x": 2, "p": {"y": 3}}\n', ["x", "p.y"], [[1, 2], [2, 3]]),
    "JSON, wrapped": ('{"tags": ["a"], "data": [{"x": 1, "y": 2}, {"x": 3, "y": 4}]}', ["x", "y"], [[1, 2], [3, 4]]),
    "JSON pairs": ("[[1, 2.5], [2, 3.5], [3, 5.25]]", ["Column 1", "Column 2"], XY),
    **{
        f"pandas JSON by {orient}": (pd.DataFrame(XY, columns=["x", "y"]).to_json(orient=orient), ["x", "y"], XY)
        for orient in ("columns", "index", "split")
    },
}


@pytest.mark.parametrize(("text", "names", "rows"), CASES.values(), ids=CASES)
def test_a_file_opens_as_the_table_that_a_person_sees(text, names, rows):
    table = read_table(text.encode())

    assert table.astype(object).fillna("missing").to_numpy().tolist() == [
        ["missing" if cell is _ else cell for cell in row] for row in rows
    ]
    assert names is None or list(table) == names


@pytest.mark.parametrize("text", [case[0] for case in CASES.values()], ids=CASES)
def test_the_guesses_give_the_same_table_again(text):
    table = read_table(text.encode())

    again = read_table(text.encode(), **table.attrs["guesses"])

    pd.testing.assert_frame_equal(again, table, check_exact=True)
    assert again.attrs["units"] == table.attrs["units"]
