from cardenvs.games.zoomout import greedy

choose = greedy.choose
