from shallowcode.cli.main import main

raise SystemExit(main())
