from asrlm.cli.main import main

main()
