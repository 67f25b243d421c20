from pathlib import Path

from fitting_ui import launcher


def test_the_command_runs_the_dashboard_with_streamlits_options(monkeypatch):
    calls = []
    monkeypatch.setattr(launcher.cli, "main", lambda arguments, **_: calls.append(arguments))
    monkeypatch.setattr("sys.argv", ["fitboard", "--server.port", "9000"])
    launcher.main()
    [(verb, script, *options)] = calls
    assert (verb, options) == ("run", ["--server.port", "9000"])
    assert Path(script).samefile(Path(__file__).parents[2] / "dashboard.py")
