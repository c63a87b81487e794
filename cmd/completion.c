#include "cmd/completion.h"

#include "cmd/commands.h"
#include "cmd/options.h"

static void complete_value(FILE *out, const struct option *option)
{
    fprintf(out, "    --%s", option->name);
    if (option->letter)
        fprintf(out, " | -%c", option->letter);
    if (option->kind == &file_value || option->kind == &directory_value)
        fprintf(out, ") mapfile -t COMPREPLY < <(compgen -%c -- \"$word\"); return ;;\n",
                option->kind == &file_value ? 'f' : 'd');
    else
        fputs(") return ;;\n", out);
}

static void list_options(FILE *out, const struct command *command)
{
    fputs("options='", out);
    for (size_t i = 0; i < options_len; i++)
        if (options[i].traits & command->option_trait)
            fprintf(out, " --%s", options[i].name);
    fputs("'", out);
}

void completion_write(FILE *out)
{
    fputs("# bash completion for sparkprof\n_sparkprof() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
          "    local options commands=\n"
          "    [[ $word == = ]] && word=\n"
          "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
          "    COMPREPLY=()\n    case $previous in\n",
          out);
    for (size_t i = 0; i < options_len; i++)
        if (options[i].kind)
            complete_value(out, &options[i]);
    fputs("    esac\n    case ${COMP_WORDS[1]} in\n", out);
    for (size_t i = commands_len; i-- > 0;) { /* backwards, since the unnamed one matches all */
        if (!commands[i].operands)
            continue;
        fprintf(out, "    %s) ", text_or(commands[i].name, "*"));
        list_options(out, &commands[i]);
        fputs(" ;;\n", out);
    }
    fputs("    esac\n    ((COMP_CWORD == 1)) && commands='", out);
    for (size_t i = 0; i < commands_len; i++)
        if (commands[i].name && commands[i].operands)
            fprintf(out, " %s", commands[i].name);
    fputs("'\n    if [[ $word == -* ]]; then\n"
          "        mapfile -t COMPREPLY < <(compgen -W \"$options\" -- \"$word\")\n    else\n"
          "        mapfile -t COMPREPLY < <(compgen -f -W \"$commands\" -- \"$word\")\n    fi\n}\n"
          "complete -o filenames -F _sparkprof sparkprof\n",
          out);
}
