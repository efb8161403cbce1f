from cardenvs.games.animal_rummy import greedy

choose = greedy.choose
