from raygate.cli.main import main

raise SystemExit(main())
