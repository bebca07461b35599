# Runs one plan on every host of the inventory, and gathers the results in ./STUDY.db:
#   ansible-playbook -i INVENTORY --forks 500 -e 'plan=plan.toml study=rack-7' profile.yml
- name: Profile each host
  hosts: all
  gather_facts: false
  vars:
    stem: "wattbench-{{ study }}-{{ inventory_hostname }}"
  tasks:
    - name: Send the plan
      ansible.builtin.copy:
        src: "{{ [lookup('env', 'PWD'), plan] | path_join }}"
        dest: "./{{ stem }}.toml"
    # Not async: its polling would log in during measured phases.
    - name: Run it
      ansible.builtin.command:
        argv: [wattbench, run, "{{ stem }}.toml", --study, "{{ study }}", --db, "{{ stem }}.db"]
    - name: Export it
      ansible.builtin.command:
        argv: [wattbench, export, --db, "{{ stem }}.db", --force, -o, "{{ stem }}.export.db"]
    - name: Fetch it
      ansible.builtin.fetch:
        src: "{{ stem }}.export.db"
        dest: "{{ lookup('env', 'PWD') }}/{{ study }}/{{ inventory_hostname }}.db"
        flat: true

- name: Merge what came back
  hosts: localhost
  gather_facts: false
  vars:
    stem: "{{ lookup('env', 'PWD') }}/{{ study }}"
  tasks:
    - name: Merge
      ansible.builtin.command:
        argv: "{{ ['wattbench', 'merge', '--db', stem ~ '.db'] + query('fileglob', stem ~ '/*.db') }}"
